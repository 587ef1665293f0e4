"""How data leaves: export, erasure, retraction and expiry, and the trail of who did what."""
