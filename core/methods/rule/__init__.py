"""An update that the user types. It is parsed, checked and interpreted, and never run as code.

`statements` cuts the text into assignments, `parser` reads them into the formulas' graph, `shapes`
tells numbers from vectors and matrices, `assembly` lists the instructions that `interpreter` runs,
and `method` makes a method of all that.
"""
