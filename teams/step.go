package teams

// MaxSteps bounds a workflow, and what one plan adds.
const MaxSteps = 10_000

// A Step is a task that has a role but no member yet. Its tags are the schema of team_plan's tasks.
type Step struct {
	ID        string   `json:"id"`
	Role      string   `json:"role,omitempty"`
	Task      string   `json:"task" is:"prose"`
	DependsOn []string `json:"depends_on,omitempty" jsonschema:"ids"`
	Model     string   `json:"model,omitempty"`
	Skills    []string `json:"skills,omitempty"`
	// Output names the artifact that holds the step's result, and Reads the artifacts that its
	// prompt includes. Each is a clean relative path.
	Output string   `json:"output,omitempty" jsonschema:"name to save its result under"`
	Reads  []string `json:"reads,omitempty" jsonschema:"outputs to include"`
	Paths  []string `json:"paths,omitempty" jsonschema:"files, folders or globs it owns"`
	Risks  []string `json:"risks,omitempty" jsonschema:"labels such as security, migration, destructive"`
	Plans  bool     `json:"plans,omitempty" jsonschema:"it adds tasks itself"`

	// Numbered says that pimux chose the id, and so may choose another.
	Numbered bool `json:"-"`
}
