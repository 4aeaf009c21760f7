"""Options that several commands share, and how typed text becomes their values."""
