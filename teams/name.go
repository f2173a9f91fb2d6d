package teams

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const maxName = 64

// CheckName refuses a name that is not safe as a file name, or that means something else in pimux.
// kind is "team", "member", "agent" or "workflow".
func CheckName(kind, name string) error {
	one := strings.Replace("a "+kind, "a a", "an a", 1)
	for i, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == 0 || !unicode.IsMark(r) && !strings.ContainsRune("-_.", r)) {
			return fmt.Errorf("%q cannot name %s: start with a letter or digit, and go on with those, dashes, underscores and dots", name, one)
		}
	}
	if name == "" || len(name) > maxName {
		return fmt.Errorf("%q cannot name %s: use 1 to %d bytes", name, one, maxName)
	}
	if reserved(kind, name) {
		return fmt.Errorf("%q cannot name %s: pimux uses that name itself", name, one)
	}
	return nil
}

func reserved(kind, name string) bool {
	name = strings.ToLower(name)
	return kind == KindTeam && slices.Contains([]string{"session", "runs"}, name) ||
		kind == KindMember && slices.Contains([]string{"lead", "all", "you", "pimux"}, name)
}

// Slug makes a safe name of any text. It is empty if the text has no letter or digit.
func Slug(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("-_.", r)
	})
	name := strings.TrimLeftFunc(strings.Join(words, "-"), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.ToValidUTF8(name[:min(len(name), maxName)], "")
}

// MemberName is the name of the member who plays a role. pi-crew allows any text for one.
func MemberName(role string) string {
	role = Slug(role)
	if reserved(KindMember, role) {
		return role + "-member"
	}
	return role
}
