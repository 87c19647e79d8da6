"""A master with a question of each kind."""

MASTER = r"""
format = 1
title = "Rates"
seed = 7
lock = ["problem"]
instructions = 'The amplitude is {A}, and $\frac{A}{2}$ is half of it.'

[variables]
A = { low = 0.8, high = 1.6, step = 0.01 }
S = [-2, -1.5, 1]
secret = "4/(3*A^2)"   # a comment with the word giveaway

[[question]]
id = "limit"
text = { en = "With {A}, what is the largest rate?", es = "Con {A}, ¿cuál es la mayor tasa?" }
answer = "2 / lambda_max"
tolerance = 0.02
points = 2
hint = "Think of the eigenvalues."

[[question]]
id = "stable"
text = "Is a rate of 1 stable?"
choices = ["Yes", "No"]
answer = "if(secret > 1, 1, 2)"

[[question]]
id = "count"
text = "How many iterations does the optimal step take?"
answer = "iterations('exact')"
tolerance = 0
[[question.run]]
name = "exact"
method = "steepest-descent"
step = "optimal"

[[question]]
id = "why"
text = "Why?"
points = 3

[[question]]
id = "quick"
text = "Reach the minimum in 12 iterations."
near = "optimum"
within = 12
solution = "best"
[[question.run]]
name = "best"
method = "steepest-descent"
rate = "{2/(lambda_min + lambda_max)}"

[[question]]
id = "adam"
text = "Write a rule that follows Adam."
follows = "adam"
[[question.run]]
method = "adam"
rate = 0.05

[[experiment]]
name = "filter"
[experiment.problem]
kind = "filter"
amplitude = "{A}"
[[experiment.run]]
method = "steepest-descent"
start = [0, "{S}"]
rate = "{0.1/A^2}"
[experiment.run.sweep]
vary = ["rate"]
points = 8
"""
