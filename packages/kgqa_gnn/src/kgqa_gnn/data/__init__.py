"""Knowledge bases, questions and datasets: from files to arrays."""
