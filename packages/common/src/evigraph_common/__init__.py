"""Id registries, typed schemas, validators and the plumbing that Evigraph's systems share."""
