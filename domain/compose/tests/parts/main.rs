mod drumming;
mod properties;
