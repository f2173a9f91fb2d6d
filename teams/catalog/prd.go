package catalog

import (
	"fmt"
	"strings"

	"pimux/teams/format"
	"pimux/teams/internal/textutil"
)

// maxPRD bounds what a planner's prompt holds of the requirements.
const maxPRD = 100_000

// FindPRD returns the requirements to plan from: the file given, relative to root, or else the first
// of the names that pi-messenger looks for. The path is empty if there is none.
func FindPRD(root, given string) (path, text string, err error) {
	if given != "" {
		data, err := newCatalog(root).readSource(given)
		text = strings.TrimSpace(string(data))
		if err == nil && text == "" {
			err = fmt.Errorf("%s is empty", given)
		}
		return given, textutil.Clip(text, maxPRD, given), err
	}
	for _, path := range []string{"PRD.md", "prd.md", "SPEC.md", "spec.md", "REQUIREMENTS.md", "requirements.md", "DESIGN.md", "design.md",
		"PLAN.md", "plan.md", "docs/PRD.md", "docs/prd.md", "docs/SPEC.md", "docs/spec.md"} {
		if text, err := format.ReadInside(root, path); err != nil || text != "" {
			return path, textutil.Clip(text, maxPRD, path), err
		}
	}
	return "", "", nil
}
