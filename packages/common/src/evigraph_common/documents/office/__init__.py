"""Word, PowerPoint and Excel files, read from their XML."""
