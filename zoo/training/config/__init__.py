"""From a user's request to the checked settings of a run."""
