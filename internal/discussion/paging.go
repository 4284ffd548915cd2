package discussion

import "github.com/storey/storey/internal/forum"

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

// cut takes rows that were read with a limit one above the page's, and returns the page and the
// cursor that follows it.
func cut[T any](rows []T, limit int, list string, place func(T) forum.Cursor) ([]T, string) {
	if len(rows) <= limit {
		return rows, ""
	}
	return rows[:limit], place(rows[limit-1]).Encode(list)
}
