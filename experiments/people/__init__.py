"""Real people beside the model: the survey, a lab's chains, interviews and scores."""
