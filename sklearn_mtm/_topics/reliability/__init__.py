"""Evidence on whether topics are real and stable, from refits on parts of the texts."""
