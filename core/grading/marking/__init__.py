"""Marking a class: finding its hand-ins, judging them, and the marks given by hand."""
