package view

// A File is something that a session has produced.
type File struct {
	// Name is relative to the session's folder, and has forward slashes.
	Name string `json:"name"`
	Path string `json:"path"`
	Size int64  `json:"size"`
}
