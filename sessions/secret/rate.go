// Package secret knows what a key is, and takes keys out of text.
//
// [Keys] hides the keys of the environment and of Pi's files in what pimux stores and hands on. It
// replaces only what is certainly a key, since other agents work from that text. A [Masker], for an
// export, also replaces what only may be one, and whatever has the form of one.
package secret

import (
	"slices"
	"strings"
	"unicode"
)

// Masked stands for a key that no variable holds, and for every key in an export.
const Masked = "[masked]"

// A rating says how sure it is that a name or a value is a key's.
type rating int

const (
	harmless rating = iota
	possible
	certain
)

const (
	// minKey keeps a value such as "true" from being replaced wherever it occurs.
	minKey = 8
	// minPhrase is the length from which plain words, unlike "postgres", do not occur by chance.
	minPhrase = 16
	// minRandom is the run of letters and digits that tells a key from a name such as "shop-api-2024".
	minRandom = 12
	maxKey    = 16 << 10
)

var (
	// keyEndings may end a longer word, as in PGPASSWORD.
	keyEndings = strings.Fields("password passwd passphrase secret token apikey accesskey secretkey privatekey credential credentials")
	// keyWords mean something else on their own, as in "PASS: TestX" or PWD.
	keyWords = strings.Fields("pass pwd pw pat")
	// keyKinds say, before the word "key", that it is no key of a map or a keyboard.
	keyKinds   = strings.Fields("api access secret private signing account encryption master license subscription")
	vagueWords = strings.Fields("key keys tokens secrets auth authorization bearer cookie jwt dsn webhook sig salt")
	// aboutWords end the name of something that is about a key, as in TOKEN_FILE.
	aboutWords = strings.Fields("file path dir sock url uri endpoint host name user username type method mode " +
		"count limit length size ttl expiry expires header prefix command cmd helper")
)

// rateName rates the name of a variable, a field, a header or a flag.
func rateName(name string) rating {
	words := splitName(name)
	best := harmless
	for i, word := range words {
		last := i == len(words)-1
		switch {
		case slices.ContainsFunc(keyEndings, func(ending string) bool { return strings.HasSuffix(word, ending) }),
			len(words) > 1 && slices.Contains(keyWords, word),
			word == "key" && i > 0 && slices.Contains(keyKinds, words[i-1]):
			// AWS_BEARER_TOKEN_BEDROCK holds a token, and tokenStream does not.
			if last || name == strings.ToUpper(name) || word == "key" {
				best = certain
			}
			best = max(best, possible)
		case slices.Contains(vagueWords, word), slices.Contains(keyWords, word):
			best = max(best, possible)
		case last && slices.Contains(aboutWords, word) && !slices.Contains(words, "webhook"):
			return harmless
		}
	}
	return best
}

// splitName returns the words of SNAKE_CASE, kebab-case or camelCase, in lower case and without numbers.
func splitName(name string) (words []string) {
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		start := 0
		for i := 1; i < len(part); i++ {
			if isUpper(part[i]) && isLower(part[i-1]) {
				words = append(words, strings.ToLower(part[start:i]))
				start = i
			}
		}
		words = append(words, strings.ToLower(part[start:]))
	}
	return words
}

// rateValue rates a value under a name with the given rating.
func rateValue(name rating, value string) rating {
	switch {
	case name == harmless || len(value) < headSize || len(value) > maxKey || isPath(value):
		return harmless
	case looksRandom(value) && len(value) >= minPhrase:
		return certain
	case strings.Contains(value, "://"):
		return harmless // the keys within it are found by their forms
	case name == certain && (len(value) >= minPhrase || len(value) >= minKey && isMixed(value)):
		return certain
	case len(value) >= minKey || name == certain && isMixed(value):
		return possible
	}
	return harmless
}

// isPath leaves out Base64, which may begin with a slash too.
func isPath(value string) bool {
	rooted := strings.HasPrefix(value, "/") || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./")
	encoded := len(value) >= 32 && !strings.ContainsAny(value, "._- ") && strings.Count(value, "/") < 5 && value != strings.ToLower(value)
	return rooted && !encoded
}

// isMixed reports whether a value is neither plain words nor a plain number.
func isMixed(value string) bool {
	return strings.ContainsFunc(value, unicode.IsLetter) &&
		strings.ContainsFunc(value[1:], func(r rune) bool { return !unicode.IsLower(r) && !strings.ContainsRune("-_. ", r) })
}

// looksRandom reports whether a value has a long run of letters and digits that is no word.
func looksRandom(value string) bool {
	for run := range strings.FieldsFuncSeq(value, func(r rune) bool { return r > unicode.MaxASCII || !isAlnum(byte(r)) && r != '+' }) {
		humps := 0
		for i := 1; i < len(run); i++ {
			if isUpper(run[i]) && isLower(run[i-1]) {
				humps++
			}
		}
		if len(run) >= minRandom && (strings.ContainsAny(run, "0123456789") || humps*5 > len(run)) {
			return true
		}
	}
	return false
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isAlnum(c byte) bool { return isUpper(c) || isLower(c) || '0' <= c && c <= '9' }
func isWord(c byte) bool  { return isAlnum(c) || c == '_' || c == '-' }
