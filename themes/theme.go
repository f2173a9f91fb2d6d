// Package themes gives every colour role of the interface a style, from built-in and users' TOML files.
package themes

import (
	"os"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
)

// Theme holds one style per role. In a theme file a role is its field's name in snake case.
type Theme struct {
	Name string

	// Base is what the terminal's default foreground and background are drawn as.
	Base tcell.Style

	Text, Dim, Accent, Title, Selection, Match, Key, Border, BorderFocus tcell.Style
	Attention, Unseen, Success, Warning, Error                           tcell.Style

	Waiting, Running, NeedsInput, Completed, NeedsAttention tcell.Style
	Failed, Skipped, Cancelled, Interrupted                 tcell.Style

	User, Assistant, Thinking, Tool, DiffAdded, DiffRemoved, DiffHunk tcell.Style
	Heading, Link, Code, Quote, Bullet                                tcell.Style
	Keyword, String, Number, Comment, Function, Type, Operator        tcell.Style
}

// Status returns the style of a task status, and Dim for any other word.
func (t *Theme) Status(status string) tcell.Style {
	switch status {
	case "waiting":
		return t.Waiting
	case "running":
		return t.Running
	case "needs_input":
		return t.NeedsInput
	case "completed":
		return t.Completed
	case "needs_attention":
		return t.NeedsAttention
	case "failed":
		return t.Failed
	case "skipped":
		return t.Skipped
	case "cancelled":
		return t.Cancelled
	case "interrupted":
		return t.Interrupted
	}
	return t.Dim
}

// Over returns base with the colours that top sets and the attributes of both.
func Over(base, top tcell.Style) tcell.Style {
	fg, bg, attrs := top.Decompose()
	_, _, under := base.Decompose()
	if fg != tcell.ColorDefault {
		base = base.Foreground(fg)
	}
	if bg != tcell.ColorDefault {
		base = base.Background(bg)
	}
	if attrs&tcell.AttrReverse != 0 {
		under &^= tcell.AttrDim // some terminals would dim the background, in patches
	}
	if line := top.GetUnderlineStyle(); line != tcell.UnderlineStyleNone {
		base = base.Underline(line)
	}
	return base.Attributes(under | attrs)
}

// TrueColor is the Depth of a terminal that shows any RGB colour.
const TrueColor = 1 << 24

// Depth returns how many colours the terminal shows according to COLORTERM and TERM: 16, 256 or TrueColor.
func Depth() int {
	words := strings.FieldsFunc(os.Getenv("TERM"), func(r rune) bool { return r == '-' || r == '.' })
	has := func(names ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(names, w) })
	}
	switch c := os.Getenv("COLORTERM"); {
	case c == "truecolor", c == "24bit", has("direct", "kitty", "ghostty", "foot", "wezterm", "alacritty"):
		return TrueColor
	case has("256color", "tmux"):
		return 256
	}
	return 16
}
