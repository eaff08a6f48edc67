kind: SpeechRecognizer
message: google.cloud.speech.v2.Recognizer
crd: {otherVersions: [v1alpha1], version: v1beta1}
status: {default_recognition_config: {}, etag: {}}
