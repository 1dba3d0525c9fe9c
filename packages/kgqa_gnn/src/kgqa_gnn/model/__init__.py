"""The path model and ReaRev: their networks, their inference and their saved form."""
