// The accuracy model with one covariance, non-centred and vectorised.
data {
  int tables, groups, studies, logits, walls;
  array[tables] int cell, group, study;
  array[tables, 2] int correct, people;
  array[walls] int high, low;  // Each ordered run is listed from its lowest logit up.
  array[logits - walls] int free;
  real logit_mean, logit_sd, sd_max;
}
transformed data {
  array[tables] int first, second;
  for (i in 1:tables) {
    first[i] = 2 * cell[i] - 1;
    second[i] = 2 * cell[i];
  }
}
parameters {
  vector[logits - walls] base;
  vector<lower=0>[walls] rise;
  vector<lower=0, upper=sd_max>[2] tau, omega, sigma;
  real<lower=0, upper=pi()> angle;
  array[2] vector[studies] u;
  array[2] vector[groups] w;
  array[2] vector[tables] e;
}
transformed parameters {
  real rho = cos(angle);
  vector[logits] beta;
  beta[free] = base;
  for (c in 1:walls) beta[high[c]] = beta[low[c]] + rise[c];
}
model {
  beta ~ normal(logit_mean, logit_sd);
  for (m in 1:2) {
    u[m] ~ std_normal();
    w[m] ~ std_normal();
    e[m] ~ std_normal();
  }
  correct[:, 1] ~ binomial_logit(people[:, 1],
    beta[first] + (tau[1] * u[1])[study] + (omega[1] * w[1])[group] + sigma[1] * e[1]);
  correct[:, 2] ~ binomial_logit(people[:, 2],
    beta[second] + (tau[2] * u[2])[study] + (omega[2] * w[2])[group]
    + (sigma[2] * rho) * e[1] + (sigma[2] * sin(angle)) * e[2]);
}
