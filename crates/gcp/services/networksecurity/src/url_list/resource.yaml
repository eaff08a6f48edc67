kind: NetworkSecurityURLList
message: google.cloud.networksecurity.v1.UrlList
