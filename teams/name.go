package teams

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const maxName = 64

// CheckName refuses a name that is not safe as a file name, or that means something else in pimux.
// kind is "team" or "member".
func CheckName(kind, name string) error {
	for i, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == 0 || !unicode.IsMark(r) && !strings.ContainsRune("-_.", r)) {
			return fmt.Errorf("%q cannot name a %s: start with a letter or digit, and go on with those, - _ and .", name, kind)
		}
	}
	if name == "" || len(name) > maxName {
		return fmt.Errorf("%q cannot name a %s: use 1 to %d bytes", name, kind, maxName)
	}
	reserved := map[string][]string{"team": {"session", "runs"}, "member": {"lead", "all", "you", "pimux"}}
	if slices.Contains(reserved[kind], strings.ToLower(name)) {
		return fmt.Errorf("%q cannot name a %s: pimux uses that name itself", name, kind)
	}
	return nil
}
