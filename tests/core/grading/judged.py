"""Judging as marking and a practice lab do it."""

from core.grading.judging import Judge
from core.grading.work import work_in, work_of
from core.lab.reading import read_top


def read_work(text):
    return work_in(read_top(text))


def judge(master, work):
    return Judge(master).judge(work)


def check_answer(lab, question):
    return Judge(lab).judge(work_of(lab), [question])[question]
