mod kinds;
mod model;
mod record;
mod table;
