"""The lab's instructions and questions, beside the plots."""
