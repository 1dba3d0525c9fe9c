"""The parts that a question's words and the KB's types allow, each scored before it runs."""
