"""The step inspector and the theory beside a run: the engine's numbers, set out for a student."""
