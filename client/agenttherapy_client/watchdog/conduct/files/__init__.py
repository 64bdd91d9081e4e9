"""Which files a call reads, writes or removes, with what text, and what those files are for."""
