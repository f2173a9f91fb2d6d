package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pimux/teams"
	"pimux/teams/trust"
)

// A TrustRequest is a file of the project that counts in full only once the user has trusted it.
type TrustRequest struct {
	Path    string
	Content []byte
	// Reason completes a sentence that starts with the path.
	Reason string
}

// TrustRequests lists the project's definitions that replace a built-in or load extensions, and the
// project's code in the extensions of any agent.
func TrustRequests(root string) ([]TrustRequest, error) {
	c := newCatalog(root)
	all := slices.Concat(c.all(teams.KindAgent), c.all(teams.KindTeam), c.all(teams.KindWorkflow))
	for _, team := range c.folders() {
		members, _ := c.members(team.Name) // the team is a folder
		all = append(all, members...)
	}
	var requests []TrustRequest
	var problems error
	code := map[string][]byte{}
	for _, d := range all {
		extensions, _, _ := c.locateExtensions(&d.Definition) // validate reports those that are missing
		switch {
		case d.Layer != teams.Project || d.Script:
		case len(extensions) > 0:
			requests = append(requests, TrustRequest{c.abs(d.Source), []byte(d.Content), "loads extensions, which run with your rights"})
		case d.replacesBuiltIn:
			requests = append(requests, TrustRequest{c.abs(d.Source), []byte(d.Content), fmt.Sprintf("replaces the built-in %s %s", d.Kind, d.Name)})
		}
		files, err := extensionCode(root, extensions)
		problems = errors.Join(problems, err)
		maps.Copy(code, files)
	}
	for _, path := range slices.Sorted(maps.Keys(code)) {
		requests = append(requests, TrustRequest{path, code[path], "is part of an agent's extension, which runs with your rights"})
	}
	return requests, problems
}

func (c *catalog) trusted(d *definition) bool {
	return trust.OfUser().Trusted(c.abs(d.Source), []byte(d.Content))
}

// promoteTrusted moves each of the project's definitions that the user has trusted ahead of the built-in
// one of its name. A built-in that stays in use says what it passes over.
func (c *catalog) promoteTrusted(all []*definition) []*definition {
	for _, builtIn := range slices.Clone(all) {
		if builtIn.Layer != teams.BuiltIn {
			continue
		}
		at := slices.Index(all, builtIn)
		i := slices.IndexFunc(all[at:], func(d *definition) bool { return d.Layer == teams.Project && strings.EqualFold(d.Name, builtIn.Name) })
		if i < 0 {
			continue
		}
		own := all[at+i]
		own.replacesBuiltIn = true
		if c.trusted(own) || trust.ByPi(c.root) {
			all = slices.Insert(slices.Delete(all, at+i, at+i+1), at, own)
		} else {
			builtIn.Warnings = append(builtIn.Warnings, passedOver(own.Resource))
		}
	}
	return all
}

func passedOver(d teams.Resource) string {
	return fmt.Sprintf("%s: it is passed over for the built-in %s %s, since it is not trusted; to use it, run `pimux trust`", d.Source, d.Kind, d.Name)
}

// castOwnAgents lets a project's agent that replaces a built-in one also play the member of its name in
// the built-in folder team, with that member's place in the team.
func (c *catalog) castOwnAgents(team *teams.Team) error {
	for i, m := range team.Members {
		agent := c.find(teams.KindAgent, m.Name)
		switch {
		case agent == nil:
		case agent.Layer == teams.BuiltIn:
			team.Warnings = append(team.Warnings, agent.Warnings...)
		case agent.replacesBuiltIn:
			own, err := c.memberFor(agent, roleNamed(m.Name))
			if err != nil {
				return err
			}
			own.Role = m.Role
			own.Memory = m.Memory
			own.CanRequestRevisions = m.CanRequestRevisions
			team.Members[i] = own
			team.Warnings = append(team.Warnings, own.Warnings...)
		}
	}
	return nil
}
