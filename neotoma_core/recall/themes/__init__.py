"""xMemory's levels, derived by rule: messages, episodes, facts and themes."""
