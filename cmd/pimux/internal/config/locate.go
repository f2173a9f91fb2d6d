package config

import (
	"errors"
	"io"
	"strings"

	"github.com/creachadair/tomledit/scanner"
)

// scannable replaces what the decoder takes and the scanner does not, by text of the same length: a byte
// order mark, and the escapes of TOML 1.1.
var scannable = strings.NewReplacer("\ufeff", "   ", `\e`, `\t`, `\x`, `\t`)

// locate returns the key of the statement that text begins with, even if its value is broken, and the
// byte range of that value. The key is nil if there is none.
//
// Only tomledit's scanner is used. Its documents refuse a file with one broken line, and its formatter
// drops blank lines, indentation and CRLF, all of which Set keeps.
func locate(text string) (key []string, start, end int) {
	tokens := scanner.New(strings.NewReader(scannable.Replace(text)))
	for tokens.Token() != scanner.Equal {
		if tokens.Next() != nil || tokens.Token() == scanner.Newline || tokens.Token() == scanner.Comment {
			return nil, 0, 0
		}
	}
	afterEqual := tokens.Span().End
	key, _, _ = decode(text[:afterEqual] + " 0") // a key that is broken is nil
	start = len(text) - len(strings.TrimLeft(text[afterEqual:], " \t"))
	end = start
	for depth := 0; ; {
		err := tokens.Next()
		switch token := tokens.Token(); {
		case errors.Is(err, io.EOF) && depth == 0 && end > start:
			return key, start, end
		case err != nil: // the value is broken, so it is the rest of the line
			line, _, _ := strings.Cut(text[start:], "\n")
			return key, start, start + len(strings.TrimRight(line, " \t\r"))
		case token == scanner.Newline || token == scanner.Comment:
			if depth <= 0 {
				return key, start, end
			}
			continue
		case token == scanner.LBracket || token == scanner.LInline:
			depth++
		case token == scanner.RBracket || token == scanner.RInline:
			depth--
		}
		end = tokens.Span().End
	}
}
