package discussion

// Paging asks for one page of a list.
type Paging struct {
	Limit  int
	Cursor string
}

// List is one page of a list.
type List[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"next_cursor,omitempty" doc:"Absent on the last page"`
}
