"""The certainty of evidence, in CINeMA's six domains (Nikolakopoulou et al. 2020).

`domains` drafts each judgement from the estimates and from the studies' `grades`. The authors'
`entries` confirm or change them, and `assessment` puts the two together.
"""
