package store

// dialect is everything that differs between the databases.
type dialect struct {
	beginRead, beginWrite string
	forUpdate             string
	pinTables             string // ends the first query of a snapshot
	insertIgnore          string
	onConflict            string // followed by assignments
	byKey                 string // makes a query on comments use the primary key
	greatest              string
	// inserted is, among those assignments, the value that a column would have had.
	inserted func(column string) string
	// tuples makes a list of them fit to follow IN.
	tuples func(list string) string
	search *fullText
	// using makes a query use the named index. A planner that guesses wrong reads a whole post.
	using func(index string) string
	// beyond compares some columns, as a tuple, with the first of values. Each database is fast on one spelling only.
	beyond func(columns []string, operator string, values []any) (string, []any)
	// rowsPerInsert is the most rows worth sending in one statement.
	rowsPerInsert int
	// oneWriter means that all owners share one queue and one transaction.
	oneWriter bool
	// transient reports whether running the whole transaction again may succeed.
	transient func(error) bool
	// full reports whether a write failed for want of space.
	full func(error) bool
}
