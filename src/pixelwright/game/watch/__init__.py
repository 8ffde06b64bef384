"""Games that a person watches, plays and rewinds, and what passes between them and the agent."""
