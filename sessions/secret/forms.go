package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file finds keys by their form or by the name before them, without knowing their values.

// wordStart also accepts an escape such as \n or a colour code, whose last letter would hide the boundary.
const wordStart = `(?:\b|\\[nrt]|\[[0-9;]*m)`

// A form has a pattern whose last group is a key. Go's patterns are slow, so one runs only on the
// lines that hold one of its hints, in lower case.
type form struct {
	hints   []string
	pattern func() *regexp.Regexp
}

func newForm(hints, pattern string) form { return form{strings.Fields(hints), lazy(pattern)} }

// lazy keeps the commands that look for no key from compiling patterns.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	forms = []form{
		newForm("authorization cookie", `(?i:authorization|cookie)(?:["']\s*[:=]\s*["']|\s*[:=]\s*["']?)([^"'\\\r\n]{6,})`),
		newForm("bearer", wordStart+`(?i:bearer) +([\w.~+/=-]{12,})`),
		newForm("://", `://[^\s/:@"'\\]*:([^\s/"'\\]+)@`),
		newForm("://", `://(\w{20,})@`),
		newForm("hooks.slack.com /api/webhooks/", `(?:hooks\.slack\.com/\w+|/api/webhooks)/([\w/-]{20,})`),
		newForm("sk- k_live_ k_test_ whsec_ gsk_ xai- hf_ npm_ pypi- nvapi-",
			wordStart+`((?:c?sk-|[sr]k_(?:live|test)_|whsec_|gsk_|xai-|pypi-|nvapi-)[\w-]{16,}|(?:hf|npm)_[A-Za-z0-9]{30,})`),
		newForm("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox", `((?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-)[\w-]{16,})`),
		newForm("akia asia absk aiza ya29.", wordStart+`(A[KS]IA[A-Z0-9]{16}\b|ABSK[A-Za-z0-9+/=]{40,}|AIza[\w-]{30,}|ya29\.[\w.-]{20,})`),
		newForm("eyj", `(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`),
	}
	pemBlock = lazy(`(-----BEGIN [A-Z0-9 ]+-----(?:(?:-{0,4}[^-])*-{5,}END [A-Z0-9 ]+-----|(?:[\sA-Za-z0-9+/=]|\\+[rn/])*))`)

	// namedValue follows a name. Exactly one of its groups matches.
	namedValue = lazy(`^(?:["']?\s*(?::=|=>|[:=])\s*(?:"((?:[^"\\\n]|\\.){4,})"|'([^'"\\\n]{4,})')` +
		`|[ \t]*[:=][ \t]*([^\s"'\\=(\[{<$-][^\s"'\\]{5,}))`)
	flagValue = lazy(`^ +["']?([^\s"'\\=(\[{<$-][^\s"'\\]{5,})`)

	refusal  = lazy(`(?i)\b40[13]\b|unauthori[sz]ed|authenticat|forbidden|credential|api.?key|(?:invalid|bad|expired|incorrect|revoked).{0,12}(?:key|token)`)
	longWord = lazy(`[\w+/-]{16,}={0,2}`)
)

// findForms finds the keys in one line.
func findForms(line string) []span {
	found := findNamed(line)
	lower := strings.ToLower(line)
	for _, f := range forms {
		if slices.ContainsFunc(f.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			found = append(found, lastGroups(f.pattern(), line)...)
		}
	}
	return found
}

func findPEM(text string) []span {
	if !strings.Contains(text, "-----BEGIN ") {
		return nil
	}
	return lastGroups(pemBlock(), text)
}

func lastGroups(pattern *regexp.Regexp, text string) (found []span) {
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		found = append(found, span{start: match[len(match)-2], end: match[len(match)-1]})
	}
	return found
}

// findNamed finds the values in the likes of NAME=value, "name": "value" and --name value.
func findNamed(line string) (found []span) {
	plainUntil := 0 // the end of a value that is no key; reading it again for each name within would take quadratic time
	for at := 0; at < len(line); at++ {
		start := at
		for at < len(line) && isWord(line[at]) {
			at++
		}
		name, rest := line[start:at], line[at:]
		next := strings.TrimLeft(rest[:min(len(rest), 80)], "\"' \t")
		pattern := namedValue
		switch {
		case name == "" || next == "":
			continue
		case next[0] == ':' || next[0] == '=':
		case strings.HasPrefix(name, "--"):
			pattern = flagValue
		default:
			continue
		}
		rated := rateName(name)
		if rated == harmless || rated == possible && at < plainUntil {
			continue
		}
		match := pattern().FindStringSubmatchIndex(rest[:min(len(rest), maxKey)])
		for group := 2; group < len(match); group += 2 {
			from, to := match[group], match[group+1]
			switch {
			case from < 0:
			case isNamedKey(rated, rest[from:to]):
				found = append(found, span{start: at + from, end: at + to})
				at += to - 1
			default:
				plainUntil = at + to
			}
		}
	}
	return found
}

func isNamedKey(name rating, value string) bool {
	return name == certain || rateValue(name, value) == certain
}

// findRefused finds what may be a key in an error that refuses one. Providers repeat the key, and
// pimux cannot know one that Pi got from a command.
func findRefused(message string) (found []span) {
	if !refusal().MatchString(message) {
		return nil
	}
	for _, match := range longWord().FindAllStringIndex(message, -1) {
		word := message[match[0]:match[1]]
		escaped := match[0] > 0 && message[match[0]-1] == '\\'
		if escaped { // its first letter belongs to the escape
			match[0]++
		}
		if looksRandom(word) && !strings.HasPrefix(word, "req_") && !isPath(word) {
			found = append(found, span{start: match[0], end: match[1]})
		}
	}
	return found
}
