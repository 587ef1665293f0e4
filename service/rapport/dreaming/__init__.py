"""Learns preferences from conversation. The model proposes and the service decides."""
