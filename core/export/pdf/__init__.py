"""Sets blocks of text, tables and pictures as a PDF, with ReportLab."""

from reportlab import rl_config

# Set here, since ReportLab reads some of its settings as its modules are imported.
# Spelling pictures out in ASCII is slow, and makes them a quarter larger.
rl_config.useA85 = 0
# Otherwise a tall formula on a paragraph's first line runs into the paragraph above.
rl_config.paraFontSizeHeightOffset = 0
