package cells

import "strings"

// Glyph returns the one-column sign of a task status. Any other word, such as "idle", gets a dot.
func Glyph(status string) string {
	switch status {
	case "waiting":
		return "○"
	case "running":
		return "◐"
	case "needs_input":
		return "◆"
	case "completed":
		return "✓"
	case "needs_attention":
		return "▲"
	case "failed":
		return "✗"
	case "skipped":
		return "–"
	case "cancelled":
		return "⊘"
	case "interrupted":
		return "‖"
	}
	return "●"
}

// Word returns what the screen calls a task status.
func Word(status string) string {
	switch status {
	case "running":
		return "working"
	case "needs_input":
		return "needs you"
	case "completed":
		return "done"
	}
	return strings.ReplaceAll(status, "_", " ")
}
