package reader

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
	"github.com/gdamore/tcell/v2"

	"pimux/themes"
	"pimux/ui/cells"
)

// maxLexTime is how long one block may hold up the screen. What is left of it then has no colours.
const maxLexTime = 250 * time.Millisecond

// code highlights source text. name is a language, or a path that gives it away.
func (l look) code(source, name string) []cells.Line {
	if source == "" || name == "" {
		return l.plain(source, l.theme.Text)
	}
	// Chroma reads and compiles a language's rules when they are first used.
	lexer := lexers.Get(path.Base(name))
	if lexer != nil && lexer.Config().Name == "Diff" {
		return l.diff(source)
	}
	if lexer == nil || !worthLexing(source) {
		return l.plain(source, l.theme.Text)
	}
	line := l.tokens(lexer, source)
	rest := source[len(line.String()):]
	return l.wrap(append(line, cells.S(rest, l.theme.Text)))
}

// tokens returns as much of the start of source as the lexer gives back unchanged and in time.
func (l look) tokens(lexer chroma.Lexer, source string) (line cells.Line) {
	defer func() { _ = recover() }() // a panic is chroma's way to say that a rule has timed out
	tokens, err := lexer.Tokenise(source, chroma.WithEnsureLF(false))
	if err != nil {
		return nil
	}
	deadline := time.Now().Add(maxLexTime)
	for token := range tokens {
		text := token.Value
		if text == source+"\n" { // some lexers end the last line
			text = source
		}
		if !strings.HasPrefix(source, text) || time.Now().After(deadline) {
			break
		}
		line = append(line, cells.S(text, tokenStyle(l.theme, token.Type)))
		source = source[len(text):]
	}
	return line
}

// worthLexing keeps out minified code and dumps of data: the time grows with the square of a line's length.
func worthLexing(source string) bool {
	const maxSize, maxLine = 48 << 10, 500
	return len(source) <= maxSize && !slices.ContainsFunc(strings.Split(source, "\n"), func(line string) bool { return len(line) > maxLine })
}

func tokenStyle(th *themes.Theme, kind chroma.TokenType) tcell.Style {
	switch {
	case kind == chroma.KeywordType, kind == chroma.NameClass:
		return th.Type
	case kind.InCategory(chroma.Keyword), kind == chroma.OperatorWord, kind == chroma.CommentPreproc:
		return th.Keyword
	case kind.InCategory(chroma.Comment):
		return th.Comment
	case kind.InSubCategory(chroma.String):
		return th.String
	case kind.InSubCategory(chroma.Number):
		return th.Number
	case kind.InSubCategory(chroma.NameFunction), kind == chroma.NameBuiltin, kind == chroma.NameTag, kind == chroma.NameAttribute:
		return th.Function
	case kind.InCategory(chroma.Operator):
		return th.Operator
	}
	return th.Text
}
