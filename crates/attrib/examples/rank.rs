//! Ranks the groups behind an incident.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = attrib::Model::embedded()?;
    for record in attrib::formats::read(model.base(), &include_bytes!("incident.json")[..]) {
        println!("{}", model.assess(record?.incident())?);
    }
    Ok(())
}
