"""The model that learns a checklist from labels: its training, its predictions and its folder."""
