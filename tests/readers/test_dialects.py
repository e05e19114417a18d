"""Headers and cells as people write them give the numbers of a plain sheet."""

import pandas as pd
import pytest

from nmaplug import read_accuracy, read_trials
from tests.readers.tables import assert_same, effect_in, notes, refusal

COUNTS = "study,treat1,event1,n1,treat2,event2,n2\nS,A,35,100,B,20,90\n"
MEANS = "study,treat1,mean1,sd1,n1,treat2,mean2,sd2,n2\nS,A,3.5,1.2,30,B,-2,1.5,28\n"
RATIO = "study,treat1,treat2,HR,lower,upper\nS,A,B,0.8,0.6,1.07\n"
DIFFERENCE = "study,treat1,treat2,MD,lower,upper\nS,A,B,-0.3,-0.5,-0.1\n"
QUARTILES = "study,treatment,median,q1,q3,n\nS,A,5,3,8,20\nS,B,4,2,9,22\n"


@pytest.mark.parametrize(
    ("plain", "measure", "text"),
    [
        (COUNTS, "OR", "study,treat1,treat2,ai,n1i,ci,n2i\nS,A,B,35,100,20,90"),
        (COUNTS, "OR", "study,treatment,xi,ni\nS,A,35,100\nS,B,20,90"),
        (COUNTS, "OR", "study,treat1,n1,N1,treat2,n2,N2\nS,A,35,100,B,20,90"),
        (COUNTS, "OR", "study,control,treatment,r_ctrl,n_ctrl,r_int,n_int\nS,B,A,20,90,35,100"),
        (COUNTS, "OR", "study,comparison,event.e,n.e,event.c,n.c\nS,A vs. B,35,100,20,90"),
        (COUNTS, "OR", "study,treatment,n/N\nS,A,35/100\nS,B,20 / 90 (22%)"),
        (COUNTS, "OR", 'study,treatment,"Responders, n (%)",N\nS,A,35 (35%),100\nS,B,20 (22.2),90'),
        (COUNTS, "OR", "study,t1,t2,Intervention n/N,Control n/N\nS,A,B,35/100,20/90"),
        (COUNTS, "OR", "Study,Arm 1,,,Arm 2,,\n,Drug,Events,N,Drug,Events,N\nS,A,35,100,B,20,90"),
        (COUNTS, "OR", "Study,Treatment,Response,\n,,Events,N\nS,A,35,100\nS,B,20,90"),
        (MEANS, "MD", "study,treatment,mi,sdi,ni\nS,A,3.5,1.2,30\nS,B,-2,1.5,28"),
        (MEANS, "MD", "study,treatment,Mean ± SD,n\nS,A,3.5 ± 1.2,30\nS,B,−2+/-1.5,28"),
        (MEANS, "MD", "study;treatment;Mean (SD);n\nS;A;3,5 (1,2);30\nS;B;-2 (1,5);28"),
        (RATIO, None, "study,treat1,treat2,HR [95% CI]\nS,A,B,0.8 [0.6-1.07]"),
        (RATIO, None, 'study,treat1,treat2,Hazard ratio,95% CI\nS,A,B,0.8,"0.6, 1.07"'),
        (DIFFERENCE, None, "study,treat1,treat2,MD (95% CI)\nS,A,B,-0.3 (-0.5--0.1)"),
        (DIFFERENCE, None, "study,treat1,treat2,MD (CI)\nS,A,B,–0.3 (–0.5 to –0.1)"),
        (QUARTILES, "MD", "study,treatment,Median (IQR),n\nS,A,5 (3–8),20\nS,B,4 [2; 9],22"),
    ],
)
def test_ways_to_write_a_result(plain, measure, text, file):
    expected = read_trials(file(plain), measure)
    assert_same(read_trials(file(text), measure), expected, ["contrasts"])


def test_a_heading_of_several_numbers_can_be_named(file):
    path = file(
        "study,treatment,n,Pain mean (SD),Sleep mean (SD)\nS,A,8,3 (2),9 (9)\nS,B,8,5 (2),1 (1)"
    )
    trials = read_trials(path, "MD", columns={"mean": "Pain mean (SD)"})
    assert effect_in(trials, "S", "A", "B") == pytest.approx((-2, 1))


def test_the_level_in_a_heading_counts(file):
    found = read_trials(file("study,treat1,treat2,MD (90% CI)\nS,A,B,0 (-1.644854 to 1.644854)"))
    assert effect_in(found, "S", "A", "B") == pytest.approx((0, 1))


@pytest.mark.parametrize(
    ("text", "measure", "words"),
    [
        ("study,t1,t2,MD (95% CI)\nS,A,B,1 (0 to 2)\nT,A,B,-0.3 (-0.5 -0.1)", None, "not a number"),
        ("study,treatment,score,n\nS,A,3 (1),9\nS,B,4 (1),9", "MD", "No column was recognised"),
        ("study,treatment,n,N,mean,sd\nS,A,8,9,3,1\nS,B,7,9,4,1", "MD", '"n" and "N" could each'),
        (
            "study,arm,drug class,r,n\nS,Control,B,1,9\nS,Active,A,2,9",
            "OR",
            "names the treatments?",
        ),
        ("study,t,r,n,ICC used\nS,A,1,9,0.1\nS,B,2,9,0.1", "OR", "hold the ICC"),
        ("study,t1,t2,HR,lower,upper,confidence\nS,A,B,1,.5,2,90", None, "level of the limits?"),
        ("study,t,mean,sd,n\nS,A,999,999,9\nS,B,2,1,9", "MD", "missing=['999']"),
        ("study,t1,t2,TE,se,type\nS,A,B,-1,1,OR\nT,A,B,1,1,HR", "OR", "effects are HR and OR"),
        (
            "study,outcome,t,r,n\nS,Cure,A,1,9\nS,Cure,B,2,9\nT,Rash,A,1,9\nT,Rash,B,2,9",
            "OR",
            "several outcomes",
        ),
        (
            "study,scale,t,mean,sd,n\nS,X,A,1,1,9\nS,X,B,2,1,9\nT,Y,A,1,1,9\nT,Y,B,2,1,9",
            "MD",
            "measure='SMD'",
        ),
        ("t[,1] t[,2] diff[] se[]\n1 2 -0.5 0.2", "OR", "differ on the direction"),
    ],
)
def test_two_readings_are_asked_about(text, measure, words, file):
    assert words in str(refusal(file(text), measure))


def test_a_marker_of_missing_values_spares_names(file):
    path = file("study,t,mean,sd,n\n1,A,999.0,999,9\n1,B,2,1,9\n999,A,3,1,9\n999,B,2,1,9")
    assert read_trials(path, "MD", missing=["999"]).studies == ("999",)


def test_arms_with_no_names_get_the_users(file):
    path = file("study,ai,n1i,ci,n2i\nS,35,100,20,90")
    assert_same(read_trials(path, "OR", arms=["A", "B"]), read_trials(file(COUNTS, "plain"), "OR"))
    assert "have none" in str(refusal(file(COUNTS), "OR", arms=["C", "D"]))


def test_a_flag_for_the_control_arm_is_no_treatment(file):
    text = "study,treatment,control,diff,se\nS,B,1,,\nS,A,0,-0.5,0.2"
    assert effect_in(read_trials(file(text), "MD"), "S", "A", "B") == (-0.5, 0.2)


def test_groups_of_people_become_studies_on_request():
    rows = pd.DataFrame({"study": "S", "sex": [*"FFMM"], "t": [*"ABAB"], "r": [1, 2, 3, 4], "n": 9})
    assert "columns={'cohort': 'sex'}" in str(refusal(rows, "OR"))
    assert read_trials(rows, "OR", columns={"cohort": "sex"}).studies == ("S (F)", "S (M)")


def test_groups_beside_thresholds_are_asked_about_unless_the_counts_settle_them(file):
    path = file("ID,C_1,C_2,tp_1,tp_2,fp_1,fp_2,N1,N2\nFir,10,50,18,12,9,3,40,20")
    assert "Which of" in str(refusal(path, read=read_accuracy))
    counts = read_accuracy(path, columns={"diseased": "N1", "healthy": "N2"}).counts
    assert counts["fn"].tolist() == [22, 28]


def test_a_table_with_no_threshold_leaves_with_a_note(file):
    data = read_accuracy(file("study,threshold,tp,fp,fn,tn\nA,5,9,2,1,8\nB,,9,2,1,8"))
    assert list(data.counts["study"]) == ["A"]
    assert "have no threshold" in notes(data)


def test_the_same_people_are_not_counted_twice(file):
    repeated = file("study,result_id,tp,fp,fn,tn\nA,1,9,2,1,8\nA,2,8,3,2,7")
    assert "same study, test and threshold" in str(refusal(repeated, read=read_accuracy))
    staged = file("study,stage,threshold,tp,fp,fn,tn\nA,F1,5,70,5,10,15\nA,F4,12,9,9,1,81")
    assert "where=['stage = F1']" in str(refusal(staged, read=read_accuracy))


def test_rows_are_numbered_only_where_none_can_share_a_study(file):
    text = "paper,tp,fp,fn,tn\nx,9,2,1,8\n{},8,3,2,7"
    assert len(read_accuracy(file(text.format("y"))).covariates) == 2
    assert "columns={'study': ''}" in str(refusal(file(text.format("x")), read=read_accuracy))
    assert len(read_accuracy(file(text.format("x")), columns={"study": ""}).covariates) == 2
