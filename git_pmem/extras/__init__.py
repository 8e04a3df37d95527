"""What most teams can skip: this machine's tools, shared notes and the summarizer."""
