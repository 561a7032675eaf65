package kubernetes

import "time"

// These are the parts of Kubernetes' objects that omh writes or reads.

type typeMeta struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

type metadata struct {
	Name        string            `json:"name"`
	UID         string            `json:"uid,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	Created     time.Time         `json:"creationTimestamp,omitzero"`
	Deleted     time.Time         `json:"deletionTimestamp,omitzero"`
}

type podObject struct {
	typeMeta
	Metadata metadata  `json:"metadata"`
	Spec     podSpec   `json:"spec"`
	Status   podStatus `json:"status,omitzero"`
}

type podSpec struct {
	InitContainers []container       `json:"initContainers,omitempty"`
	Containers     []container       `json:"containers"`
	Volumes        []volume          `json:"volumes,omitempty"`
	RestartPolicy  string            `json:"restartPolicy"`
	GraceSeconds   int               `json:"terminationGracePeriodSeconds"`
	MountToken     bool              `json:"automountServiceAccountToken"`
	ServiceLinks   bool              `json:"enableServiceLinks"`
	RuntimeClass   string            `json:"runtimeClassName,omitempty"`
	NodeSelector   map[string]string `json:"nodeSelector,omitempty"`
	Affinity       affinity          `json:"affinity,omitzero"`
	Security       podSecurity       `json:"securityContext"`
}

type podSecurity struct {
	NonRoot       bool        `json:"runAsNonRoot"`
	User          int         `json:"runAsUser"`
	Group         int         `json:"runAsGroup"`
	FSGroup       int         `json:"fsGroup"`
	FSGroupChange string      `json:"fsGroupChangePolicy"`
	Seccomp       seccomp     `json:"seccompProfile"`
	Sysctls       []nameValue `json:"sysctls,omitempty"`
}

type seccomp struct {
	Type string `json:"type"`
}

type affinity struct {
	Pods struct {
		Required []affinityTerm `json:"requiredDuringSchedulingIgnoredDuringExecution"`
	} `json:"podAffinity"`
}

type affinityTerm struct {
	Selector    selector `json:"labelSelector"`
	TopologyKey string   `json:"topologyKey"`
}

type container struct {
	Name      string            `json:"name"`
	Image     string            `json:"image"`
	Command   []string          `json:"command,omitempty"`
	Args      []string          `json:"args,omitempty"`
	WorkDir   string            `json:"workingDir,omitempty"`
	Env       []nameValue       `json:"env,omitempty"`
	Mounts    []volumeMount     `json:"volumeMounts,omitempty"`
	Resources resources         `json:"resources"`
	Liveness  probe             `json:"livenessProbe,omitzero"`
	Security  containerSecurity `json:"securityContext"`
}

type nameValue struct {
	Name  string   `json:"name"`
	Value string   `json:"value,omitempty"`
	From  podField `json:"valueFrom,omitzero"`
}

type podField struct {
	Field fieldRef `json:"fieldRef"`
}

type fieldRef struct {
	Path string `json:"fieldPath"`
}

type resources struct {
	Requests amounts `json:"requests,omitzero"`
	Limits   amounts `json:"limits,omitzero"`
}

type amounts struct {
	CPU     string `json:"cpu,omitempty"`
	Memory  string `json:"memory,omitempty"`
	Storage string `json:"storage,omitempty"`
}

type probe struct {
	TCP      port `json:"tcpSocket"`
	Period   int  `json:"periodSeconds"`
	Timeout  int  `json:"timeoutSeconds"`
	Failures int  `json:"failureThreshold"`
}

type containerSecurity struct {
	Escalation   bool `json:"allowPrivilegeEscalation"`
	Capabilities struct {
		Drop []string `json:"drop"`
	} `json:"capabilities"`
}

type volume struct {
	Name     string      `json:"name"`
	Claim    claimSource `json:"persistentVolumeClaim,omitzero"`
	EmptyDir emptyDir    `json:"emptyDir,omitzero"`
	Downward downward    `json:"downwardAPI,omitzero"`
}

type claimSource struct {
	Name string `json:"claimName"`
}

type emptyDir struct {
	Medium string `json:"medium"`
}

type downward struct {
	Files []downwardFile `json:"items"`
}

type downwardFile struct {
	Path  string   `json:"path"`
	Field fieldRef `json:"fieldRef"`
}

type volumeMount struct {
	Volume   string `json:"name"`
	Path     string `json:"mountPath"`
	SubPath  string `json:"subPath,omitempty"`
	ReadOnly bool   `json:"readOnly,omitempty"`
}

type podStatus struct {
	explanation
	Phase          string            `json:"phase"`
	IP             string            `json:"podIP"`
	Conditions     []condition       `json:"conditions"`
	InitContainers []containerStatus `json:"initContainerStatuses"`
	Containers     []containerStatus `json:"containerStatuses"`
}

// An explanation is a word for programs, and a sentence for people.
type explanation struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

type condition struct {
	explanation
	Type   string `json:"type"`
	Status string `json:"status"`
}

type containerStatus struct {
	Name  string `json:"name"`
	State struct {
		Waiting    *explanation `json:"waiting"`
		Running    *struct{}    `json:"running"`
		Terminated *termination `json:"terminated"`
	} `json:"state"`
}

type termination struct {
	explanation
	Exit int `json:"exitCode"`
}

type claimObject struct {
	typeMeta
	Metadata metadata `json:"metadata"`
	Spec     struct {
		AccessModes []string  `json:"accessModes"`
		Resources   resources `json:"resources"`
	} `json:"spec"`
}

type policyObject struct {
	typeMeta
	Metadata metadata   `json:"metadata"`
	Spec     policySpec `json:"spec"`
}

type policySpec struct {
	Pods    selector `json:"podSelector"`
	Types   []string `json:"policyTypes"`
	Ingress []rule   `json:"ingress,omitempty"`
	Egress  []rule   `json:"egress,omitempty"`
}

type rule struct {
	From  []peer `json:"from,omitempty"`
	To    []peer `json:"to,omitempty"`
	Ports []port `json:"ports,omitempty"`
}

type peer struct {
	Pods selector `json:"podSelector"`
}

type port struct {
	// Port is a number, or in someone else's object perhaps a name.
	Port any `json:"port"`
}

type selector struct {
	Labels      map[string]string `json:"matchLabels,omitempty"`
	Expressions []expression      `json:"matchExpressions,omitempty"`
}

type expression struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values"`
}
