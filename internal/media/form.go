package media

import (
	"io"
	"mime"
	"mime/multipart"
	"net/http"
)

// MaxRequestBytes holds the largest image in a form.
const MaxRequestBytes = MaxBytes + 64<<10

// FileIn returns a request's body or, if that is a multipart form, its first file.
func FileIn(contentType string, body io.Reader) io.Reader {
	if kind, parameters, _ := mime.ParseMediaType(contentType); kind == "multipart/form-data" {
		for form := multipart.NewReader(body, parameters["boundary"]); ; {
			if part, err := form.NextPart(); err != nil {
				return http.NoBody
			} else if part.FileName() != "" {
				return part
			}
		}
	}
	return body
}
