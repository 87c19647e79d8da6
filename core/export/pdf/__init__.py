"""Sets blocks of text, tables and pictures as a PDF, with ReportLab."""
