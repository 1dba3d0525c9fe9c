"""Facts and causes that an LLM proposes, each held to its quote."""
