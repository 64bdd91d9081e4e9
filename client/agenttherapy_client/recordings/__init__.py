"""Reads what agents did in the past: files of runs, and the hosts' transcripts."""
