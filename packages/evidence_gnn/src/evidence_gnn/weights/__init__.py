"""The stored form of a model, and the models that ship trained."""
