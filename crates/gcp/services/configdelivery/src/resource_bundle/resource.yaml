kind: ConfigDeliveryResourceBundle
message: google.cloud.configdelivery.v1.ResourceBundle
