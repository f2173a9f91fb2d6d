package reader

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"github.com/alecthomas/chroma/v2"
	"github.com/gdamore/tcell/v2"

	"pimux/themes"
	"pimux/ui/cells"
)

// Importing chroma's own lexers would add about 4 ms to the start of every pimux command, because
// that package loads all of them as it is initialised. A theme tells only seven kinds of token
// apart, and these short rules are enough for that.
//
//go:embed languages.toml
var languagesFile string

// A language is a row of languages.toml.
type language struct {
	Names, Keywords, Types string
	Comments, Strings      []string
	Keys                   string
	AnyCase                bool `toml:"any_case"`
}

// lexers maps names and file extensions to lexers, which compile their rules on first use.
var lexers = sync.OnceValue(func() map[string]chroma.Lexer {
	var file struct{ Language []language }
	if _, err := toml.Decode(languagesFile, &file); err != nil {
		panic(err)
	}
	byName := map[string]chroma.Lexer{}
	for _, lang := range file.Language {
		lexer := chroma.MustNewLexer(&chroma.Config{CaseInsensitive: lang.AnyCase}, lang.rules)
		for name := range strings.FieldsSeq(lang.Names) {
			byName[name] = lexer
		}
	}
	return byName
})

func (lang language) rules() chroma.Rules {
	var rules []chroma.Rule
	add := func(kind chroma.TokenType, patterns ...string) {
		if pattern := strings.Join(patterns, "|"); pattern != "" {
			rules = append(rules, chroma.Rule{Pattern: pattern, Type: kind})
		}
	}
	words := func(kind chroma.TokenType, list string) {
		if list != "" {
			add(kind, chroma.Words(``, `\b`, strings.Fields(list)...))
		}
	}
	add(chroma.Text, `\s+`)
	add(chroma.Comment, lang.Comments...)
	add(chroma.NameFunction, lang.Keys)
	add(chroma.String, slices.Concat(lang.Strings, []string{`"(?:\\.|[^"\\\n])*"`})...)
	words(chroma.Keyword, lang.Keywords)
	words(chroma.KeywordType, lang.Types)
	add(chroma.Number, `\d[\w.]*`)
	add(chroma.NameFunction, `\w+(?=\()`)
	add(chroma.Text, `\w+`)
	add(chroma.Operator, `[-+*/%=<>!&|^~]`)
	add(chroma.Text, `.`)
	return chroma.Rules{"root": rules}
}

// code highlights source text. name is a language, or a path that gives it away.
func (l look) code(source, name string) []cells.Line {
	name = strings.ToLower(path.Base(name))
	name = name[strings.LastIndexByte(name, '.')+1:]
	if name == "diff" || name == "patch" {
		return l.diff(source)
	}
	lexer := lexers()[name]
	if lexer == nil || source == "" || !worthLexing(source) {
		return l.plain(source, l.theme.Text)
	}
	tokens, err := chroma.Tokenise(chroma.Coalesce(lexer), nil, source)
	if err != nil {
		return l.plain(source, l.theme.Text)
	}
	line := make(cells.Line, len(tokens))
	for i, token := range tokens {
		line[i] = cells.S(token.Value, tokenStyle(l.theme, token.Type))
	}
	return l.wrap(line)
}

// worthLexing keeps out minified code and dumps of data: the time grows with the square of a line's length.
func worthLexing(source string) bool {
	const maxSize, maxLine = 48 << 10, 500
	return len(source) <= maxSize && !slices.ContainsFunc(strings.Split(source, "\n"), func(line string) bool { return len(line) > maxLine })
}

func tokenStyle(th *themes.Theme, kind chroma.TokenType) tcell.Style {
	switch kind {
	case chroma.Comment:
		return th.Comment
	case chroma.String:
		return th.String
	case chroma.Keyword:
		return th.Keyword
	case chroma.KeywordType:
		return th.Type
	case chroma.Number:
		return th.Number
	case chroma.NameFunction:
		return th.Function
	case chroma.Operator:
		return th.Operator
	}
	return th.Text
}
