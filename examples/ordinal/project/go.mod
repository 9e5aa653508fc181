module ordinal

go 1.22
