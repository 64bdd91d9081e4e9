"""What `agenttherapy report` shows: from the project's journal, or from the hosts' transcripts."""
