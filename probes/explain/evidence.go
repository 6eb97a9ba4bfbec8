package explain

import (
	"cmp"
	"path/filepath"
	"strings"

	"metalready/probes/explain/logfacts"
	"metalready/probes/known"
	"metalready/probes/machine"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// Context is what is known of where a log came from. Its zero value knows nothing.
type Context struct {
	Machine  machine.Machine
	Env      *pyenv.Env // nil if none was chosen
	Platform string     // of the environment
	OwnRun   bool       // the app itself ran it, in the right Python
	End      logfacts.End
	// Framework is the one that the program was seen to use, and OnGPU whether there.
	Framework string
	OnGPU     bool
	// Redirected tells that it ran with --cuda-as-mps, and FallsBack that MPS could hand work to the CPU.
	Redirected, FallsBack bool
	Learned               Learned
}

// fromAnotherPython reports whether the log's own paths lie outside the chosen environment.
func (c Context) fromAnotherPython(log logfacts.Facts) bool {
	if c.Env == nil || c.OwnRun || log["prefix"] == "" {
		return false
	}
	logged, _ := filepath.EvalSymlinks(log["prefix"])
	chosen, _ := filepath.EvalSymlinks(c.Env.Prefix)
	return logged != chosen
}

// addTo completes a log's facts. What the log itself says comes first.
func (c Context) addTo(log logfacts.Facts) {
	log.Mark("is-own-run", c.OwnRun)
	log.Set("mps-now", string(c.Learned.MPS))
	log.Mark("is-redirected", c.Redirected)
	log.Mark("falls-back", c.FallsBack)
	log.Set("framework", c.Framework)
	log.Mark("on-mps", c.OnGPU && c.Framework == "pytorch")
	log.Mark("is-other-python", c.fromAnotherPython(log))
	if c.Env != nil {
		log.Mark("is-env", true)
		log.Set("env", filepath.Base(c.Env.Prefix))
		log.Set("python", cmp.Or(log["python"], pyenv.MinorVersion(c.Env.Python)))
		log.Set("env-torch", c.Env.Version("torch"))
		log.Set("env-jax", c.Env.Version("jax"))
	}
	arch := cmp.Or(log["python-arch"], map[string]string{machine.AppleSiliconMac: "arm64", machine.IntelMac: "x86_64"}[c.Platform])
	log.Set("python-arch", arch)
	appleSilicon := c.Machine.Platform() == machine.AppleSiliconMac || log["apple-chip"] != "" || arch == "arm64"
	intel := c.Machine.Platform() == machine.IntelMac && !appleSilicon
	log.Mark("is-apple-silicon", appleSilicon)
	log.Mark("is-intel-mac", intel)
	log.Mark("is-rosetta", appleSilicon && arch == "x86_64")
	log.Mark("is-native", arch == "arm64" || intel && arch == "x86_64")
}

// publicName undoes the inner paths by which errors name TensorFlow's and Keras's modules.
var publicName = strings.NewReplacer("keras._tf_keras.keras", "tensorflow.keras", "._api.v2", "", ".api", "", "tensorflow_core", "tensorflow")

// describe adds to a subject what the package table and the environment say of it.
func (c Context) describe(subject logfacts.Subject, log logfacts.Facts) {
	c.Learned.addTo(subject)
	facts := subject.Facts
	if entry := known.MovedName(facts["dotted"]); entry != nil {
		needs, _ := pep508.Parse(entry.Needs)
		facts["package"], facts["needs"] = needs.Name, entry.Needs
		facts.Set("instead", entry.Instead)
		facts.Mark("needs-newer", strings.HasPrefix(needs.Specifier, ">"))
		if c.Env != nil {
			facts.Mark("has-needed", pep508.Meets(c.Env.Version(needs.Name), needs.Specifier))
		}
	}
	for dotted := facts["dotted"]; strings.Contains(dotted, "."); dotted = dotted[:strings.LastIndex(dotted, ".")] {
		facts.Set("only-in", known.OnlyIn(publicName.Replace(dotted)))
	}
	name, fromConda := facts["package"], facts["tool"] == "conda"
	if name == "" {
		return
	}
	if group := known.ForeignAs(name, fromConda); group != nil {
		facts["foreign"] = group.For
		facts.Set("loses", group.Loses)
		log.Mark("lists-foreign", subject.Kind == logfacts.Install)
	}
	facts.Mark("own-part", subject.Kind == logfacts.Module && name == log["raised-in"])
	if subject.Kind == logfacts.Install {
		describeBuilds(facts, name, fromConda)
	}
	if c.Env != nil {
		facts.Set("installed", c.Env.Version(name))
		facts.Mark("on-disk", facts["top"] != "" && c.Env.Holds(facts["top"], name))
	}
}

func describeBuilds(facts logfacts.Facts, name string, fromConda bool) {
	if other := known.CounterpartOf(name, fromConda); other != nil {
		facts["counterpart"], facts["why"] = other.Instead, other.Why
	}
	real := known.RealName(name)
	if real != name {
		facts["meant"] = real
	}
	_, listed := known.Provider(name)
	facts.Mark("popular", listed || known.LastForIntel(name) != "")
	facts.Mark("apple-silicon-only", known.OnlyForAppleSilicon(name))
	if last := known.LastForIntel(name); last != "" {
		facts["last-intel"] = last
		facts.Mark("at-last-intel", facts["newest"] == last)
		facts.Mark("past-last-intel", facts["bound"] != "" && !pep508.Meets(last, facts["asked"]) && pep508.Meets(facts["bound"], ">="+last))
	}
	if first := known.FirstForAppleSilicon(name); first != "" {
		facts["first-arm"] = first
		facts.Mark("at-first-arm", facts["oldest"] == first)
	}
}
