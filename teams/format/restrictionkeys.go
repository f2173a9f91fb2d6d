package format

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"pimux/teams/internal/textutil"
)

// A keyKind is a restriction that the agent formats know under one or more keys.
type keyKind int

const (
	noRestriction keyKind = iota
	allowedTools
	deniedTools
	permissions
	modes
	otherAgents
	turnLimits
	otherRestriction
)

// restrictionKeys has the keys under textutil.FoldKey.
var restrictionKeys = sync.OnceValue(func() map[string]keyKind {
	keys := map[string]keyKind{}
	for kind, names := range map[keyKind]string{
		allowedTools:     "tools allowedtools allowtools coretools",
		deniedTools:      "disallowedtools disallowtools excludetools excludedtools deniedtools denytools disabledtools blockedtools forbiddentools",
		permissions:      "permission permissions",
		modes:            "permissionmode approvalmode sandboxmode access",
		otherAgents:      "allowedagents",
		turnLimits:       "maxturns maxsteps steps",
		otherRestriction: "readonly isolation isolated extensions noextensions excludeextensions disabled disable enabled",
	} {
		for name := range strings.FieldsSeq(names) {
			keys[name] = kind
		}
	}
	for name := range timeUnits() {
		keys[name] = otherRestriction
	}
	return keys
})

func kindOfKey(key string) keyKind { return restrictionKeys()[textutil.FoldKey(key)] }

// keysOf returns the keys of a kind that the file sets.
func (d *Document) keysOf(kind keyKind) []string {
	var keys []string
	for _, f := range d.fields {
		if kindOfKey(f.key) == kind {
			keys = append(keys, f.key)
		}
	}
	return keys
}

var (
	wordInKey       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`) })
	restrictingWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(tool(s|sets?)?|perm(s|issions?|itted)?|(dis)?allow(s|ed|list)?|den(y|ied|ylist)|(white|black|block)list|block(ed)?|` +
			`forbid(den)?|prohibit(ed)?|banned|restrict(ed|ions?)?|exclude[ds]?|readonly|only|sandbox(ed)?|approv(e|als?)|confirm(ation)?|access|` +
			`writ(e|es|able|eable)|edits?|bash|shell|network|protect(ed)?|guardrails?|polic(y|ies)|launcher|runner|machine|budget|timeout)$`)
	})
)

// looksLikeRestriction reports whether whoever wrote a key may count on it to limit an agent.
func looksLikeRestriction(key string) bool {
	folded := textutil.FoldKey(key)
	switch folded {
	case "mutationtools", "allownestedsubagents", "defaulttools": // they describe or grant
		return false
	case "maxcost", "maxcostusd", "maxtime":
		return true
	}
	words := wordInKey().FindAllString(key, -1)
	return kindOfKey(key) != noRestriction || meantKey(key) != "" || len(strings.Fields(key)) < 4 && slices.ContainsFunc(words, restrictingWord().MatchString)
}

// meantKey returns the restriction that a key is a slip for, or "".
func meantKey(key string) string {
	folded := textutil.FoldKey(key)
	for _, name := range []string{"tools", "allowed_tools", "disallowed_tools", "exclude_tools", "readonly", "permission", "permissions", "permission_mode", "max_turns", "isolation", "extensions", "disabled", "approval"} {
		if kindOfKey(key) == noRestriction && textutil.Misspells(folded, textutil.FoldKey(name)) {
			return name
		}
	}
	return ""
}

// unenforced is the error for a key that looks like a restriction and that nothing has read.
func unenforced(file string, line int, key string) error {
	advice := "limit an agent in its own file with tools, disallowed_tools or readonly, or remove this"
	if meant := meantKey(key); meant != "" {
		advice = "did you mean " + meant + "?"
	}
	return textutil.ErrorAt(file, line, "%s looks like a restriction, and pimux would not enforce it; %s", key, advice)
}

// restricts reports whether a setting that nothing has read would have limited an agent.
func (f *field) restricts() bool {
	switch key, value := textutil.FoldKey(f.key), strings.TrimSpace(f.raw); {
	case key == "hooks":
		return strings.Contains(strings.ToLower(value), "pretooluse") // only such a hook can stop a call
	case key == "enabled" && value == "true", (key == "disabled" || key == "readonly") && value == "false":
		return false
	}
	return looksLikeRestriction(f.key)
}

// errors returns the problems so far, and one for each restriction that nothing has read.
func (d *Document) errors() error {
	seen := map[string]bool{} // a setting may be read twice
	problems := slices.DeleteFunc(slices.Clone(d.problems), func(err error) bool {
		repeated := seen[err.Error()]
		seen[err.Error()] = true
		return repeated
	})
	for _, f := range d.fields {
		if !f.used && f.restricts() {
			problems = append(problems, unenforced(d.name, f.line, f.key))
		}
	}
	return errors.Join(problems...)
}

var settingLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\s"]*([a-z][\w-]*)"?\s*[:=]`) })

// restrictionIn returns the key of a line of text that is written as a known restriction, or "".
func restrictionIn(line string) string {
	match := settingLine().FindStringSubmatch(line)
	if match == nil || kindOfKey(match[1]) == noRestriction || match[1] == "steps" || match[1] == "access" {
		return ""
	}
	return match[1]
}

// refuseStrayRestrictions looks for settings that the dashes do not enclose, and that would pass as the
// prompt: near the top of a file that has no settings, or else right after them.
func (d *Document) refuseStrayRestrictions(content string) {
	const nearTheTop = 30
	lines := strings.SplitN(content, "\n", d.bodyStart+nearTheTop+1)
	for i := d.bodyStart; i < min(len(lines), d.bodyStart+nearTheTop); i++ {
		if key := restrictionIn(lines[i]); key != "" {
			d.problems = append(d.problems, textutil.ErrorAt(d.name, i+1, "%s has no effect here: settings stand between two lines of --- at the very top of the file", key))
			return
		}
		if d.bodyStart > 0 && strings.Trim(lines[i], "- \t") != "" && !settingLine().MatchString(lines[i]) {
			return
		}
	}
}

// RefuseRestrictions refuses the keys of a JSON object that look like restrictions and are not among
// known. Below an unknown key, where a key may be someone's name, it refuses only the known restrictions.
func RefuseRestrictions(file, text string, known ...string) error {
	return refuseRestrictions(file, textutil.LineFinder(text), gjson.Parse(text), known...)
}

func refuseRestrictions(file string, lineAt func(int) int, object gjson.Result, known ...string) error {
	for key, value := range object.ForEach {
		if slices.Contains(known, strings.ToLower(key.Str)) {
			continue
		}
		if (&field{key: key.Str, raw: value.Raw}).restricts() {
			return unenforced(file, lineAt(key.Index), key.Str)
		}
		for _, at := range nestedKey().FindAllStringSubmatchIndex(value.Raw, -1) {
			if name := value.Raw[at[2]:at[3]]; restrictionIn(name+":") != "" && name != "enabled" {
				return unenforced(file, lineAt(value.Index+at[0]), name)
			}
		}
	}
	return nil
}

var nestedKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"([\w-]+)"\s*:`) })
